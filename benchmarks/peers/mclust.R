# Rscript mclust.R VALUES.tsv STRUCTURE: a sweep of 2 to 6 clusters with mclust's defaults.
suppressPackageStartupMessages(library(mclust))
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.table(arguments[1]))
structure <- arguments[2]
set.seed(0)
sweep <- function() mclustBIC(values, G = 2:6, modelNames = structure, verbose = FALSE)
first <- system.time(bic <- sweep())[["elapsed"]]
seconds <- if (first < 2) median(replicate(3, system.time(sweep())[["elapsed"]])) else first
n_parameters <- sapply(2:6, nMclustParams, modelName = structure, d = ncol(values))
log_likelihoods <- unname(bic[, 1] + n_parameters * log(nrow(values))) / 2
cat(jsonlite::toJSON(list(seconds = seconds, log_likelihoods = log_likelihoods), auto_unbox = TRUE))
