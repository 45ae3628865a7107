"""The last stage: the rows of the truth, the predictions and the metadata are lined up."""
