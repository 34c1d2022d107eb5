import numpy as np
from benchopt import BaseDataset


class Dataset(BaseDataset):
    name = "stored"

    def get_data(self):
        return dict(np.load("rows.npz"))
