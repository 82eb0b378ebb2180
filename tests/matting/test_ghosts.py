import numpy as np

from segment.matting.band import without_ghosts


def test_a_patch_that_is_cut_off_from_the_mask_is_cleared_and_a_strand_is_not():
    share = np.zeros((20, 30), np.float32)
    share[:, :10] = 1
    wanted = share.copy()
    wanted[1, 10:25] = 0.4
    alpha = wanted.copy()
    alpha[10:16, 18:24], alpha[11:15, 19:23] = 0.05, 0.9
    assert (without_ghosts(alpha, share) == wanted).all()
