"""Real bones, brought into one frame.

Millimetres throughout. x runs to the patient's left, y to the feet and z to the back, so that
x and y are the columns and rows of an AP image and z follows the ray.
"""
