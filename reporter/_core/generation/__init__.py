"""BLEU, chrF and ROUGE."""
