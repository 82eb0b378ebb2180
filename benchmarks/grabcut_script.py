"""The least that a user of grabCut runs: python grabcut_script.py PHOTO MARKS OUTPUT."""

import sys

import cv2
import numpy as np

photo = cv2.imread(sys.argv[1])
marks = cv2.imread(sys.argv[2], cv2.IMREAD_GRAYSCALE)
states = np.array([cv2.GC_PR_BGD, cv2.GC_FGD, cv2.GC_BGD], np.uint8)[marks]
cv2.grabCut(photo, states, None, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_MASK)
cv2.imwrite(sys.argv[3], (states & 1) * 255)
