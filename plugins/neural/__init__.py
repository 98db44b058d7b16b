"""What the TensorFlow vectorizers share.

`runtime`, `graphs` and `layers` import TensorFlow, so they are imported inside functions only.
"""
