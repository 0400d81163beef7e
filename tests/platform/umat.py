"""OpenCV's calls on UMat, which run through OpenCL, against the same on plain arrays."""

import cv2
import numpy as np

random = np.random.default_rng(1)
colour = cv2.GaussianBlur(random.integers(0, 256, (480, 640, 3), np.uint8), (0, 0), 2)
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
reals = random.random((256, 256), np.float32)
turn = cv2.getRotationMatrix2D((320, 240), 20, 1)

# Each with its input, and the difference that rounding allows.
CALLS = {
    "cvtColor": (lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2HSV), colour, 1),
    "GaussianBlur": (lambda m: cv2.GaussianBlur(m, (7, 7), 1.5), colour, 1),
    "Sobel": (lambda m: cv2.Sobel(m, cv2.CV_32F, 1, 0), grey, 1e-3),
    "resize": (lambda m: cv2.resize(m, (333, 222)), colour, 1),
    "warpAffine": (lambda m: cv2.warpAffine(m, turn, (640, 480), borderMode=cv2.BORDER_REPLICATE), grey, 2),
    "threshold": (lambda m: cv2.threshold(m, 128, 255, cv2.THRESH_BINARY)[1], grey, 0),
    "erode": (lambda m: cv2.erode(m, np.ones((3, 3), np.uint8)), grey, 0),
    "medianBlur": (lambda m: cv2.medianBlur(m, 3), grey, 0),
    "equalizeHist": (cv2.equalizeHist, grey, 1),
    "integral": (cv2.integral, grey, 0),
    "transpose": (cv2.transpose, grey, 0),
    "sumElems": (cv2.sumElems, grey, 0),
    "minMaxLoc": (lambda m: cv2.minMaxLoc(m)[:2], reals, 0),
    "gemm": (lambda m: cv2.gemm(m, m, 1, m, 0), reals, 1e-3),
    "dft": (lambda m: cv2.dft(m, flags=cv2.DFT_COMPLEX_OUTPUT), reals, 0.05),
}

assert cv2.ocl.useOpenCL(), "OpenCV has found no device"
for name, (call, image, allowed) in CALLS.items():
    result = call(cv2.UMat(image))
    result = result.get() if isinstance(result, cv2.UMat) else result
    difference = np.abs(np.asarray(result, float) - np.asarray(call(image), float)).max()
    print("pass" if difference <= allowed else "fail", name, difference, flush=True)
print("all done")
