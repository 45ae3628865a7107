"""Plots and histograms as SVG pictures."""
