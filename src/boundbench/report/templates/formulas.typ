// The strut puts every inline baseline 12pt above the bottom edge, where report.css expects it.
#set page(width: auto, height: auto, margin: (x: 0.5pt, y: 0pt), fill: none)
#set text(size: 10pt)
#for source in json(bytes(sys.inputs.content)) {
  page(box(height: 30pt, baseline: 12pt) + eval(source, mode: "math"))
  page(margin: 4pt, math.equation(block: true, eval(source, mode: "math")))
}
