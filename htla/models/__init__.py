"""The classifiers: DMMC's SVM, the refined model, the encoder, and the compared methods."""
