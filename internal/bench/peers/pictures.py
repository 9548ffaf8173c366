# Eight of OpenCV's operations on each of 20 pictures.
import cv2
import numpy

random = numpy.random.RandomState(1)
for _ in range(20):
    picture = cv2.UMat(random.randint(0, 255, (480, 640, 3), dtype=numpy.uint8))
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    blurred = cv2.GaussianBlur(grey, (5, 5), 1.2)
    mask = cv2.threshold(cv2.resize(blurred, (320, 240)), 100, 255, cv2.THRESH_BINARY)[1]
    both = cv2.add(cv2.equalizeHist(grey), blurred)
    result = mask.get().sum(), cv2.sumElems(both), cv2.transpose(both).get().shape
print(result)
