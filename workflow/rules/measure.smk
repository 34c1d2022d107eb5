for kind in ("dataset", *MEASURING):

    rule:
        name:
            kind
        input:
            inputs(kind),
        output:
            directory(plan.folder(f"{kind}/{{job}}")),
        log:
            plan.log(f"{kind}/{{job}}"),
        priority: longest_first(kind)
        group:
            group_if_small(kind)
        conda:
            ENVIRONMENT
        resources:
            mem_mb=memory(kind),
            runtime=minutes(kind),
        params:
            command=command(kind),
        shell:
            COMMAND


rule check:
    """Refuse bad input before any solver starts."""
    input:
        inputs("check"),
    output:
        directory(plan.folder(plan.only("check").id)),
        touch(plan.gate),
    log:
        plan.log(plan.only("check").id),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("check"),
        runtime=minutes("check"),
    params:
        command=command("check"),
    shell:
        COMMAND
