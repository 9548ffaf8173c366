"""Writes the arrays that the tests read, so that NumPy is the reference. Run it in this folder."""
import numpy as np

grid = np.arange(24, dtype="<i2").reshape(2, 3, 4)
np.save("plain.npy", grid)
np.save("fortran.npy", np.asfortranarray(grid))
np.save("big.npy", grid.astype(">i2"))
np.save("half.npy", np.array([[1, 2, 3]], dtype="<f2"))

fields = {"names": ["tag", "at"], "formats": ["i1", ("<f4", (3,))]}
records = [(1, (2, 3, 4)), (5, (6, 7, 8))]
np.save("packed.npy", np.array(records, dtype=fields))
padded = np.zeros(2, dtype={**fields, "offsets": [0, 16], "itemsize": 32})
padded[:] = records
np.save("padded.npy", padded)
