# COUNTS SAMPLES: quadratic Poisson curves, 2 to 6 clusters from one start each; labels at 4.
suppressMessages(library(flexmix))
paths <- commandArgs(trailingOnly = TRUE)
counts <- as.matrix(read.delim(paths[1], row.names = 1))
long <- data.frame(
  count = as.vector(counts),
  time = read.delim(paths[2])$time[col(counts)],
  gene = as.vector(row(counts))
)
set.seed(1)
seconds <- system.time(
  fits <- lapply(2:6, function(k) {
    flexmix(count ~ time + I(time^2) | gene, long, k = k, model = FLXMRglm(family = "poisson"))
  })
)[["elapsed"]]
labels <- clusters(fits[[3]])[seq_len(nrow(counts))]
cat(jsonlite::toJSON(list(seconds = seconds, labels = labels), auto_unbox = TRUE))
