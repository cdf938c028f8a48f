"""Whether a repeat of the experiment would find each cluster and gene again."""
