# COUNTS SAMPLES: the robust quasi-likelihood tests of time, condition and their interaction.
suppressMessages(library(edgeR))
paths <- commandArgs(trailingOnly = TRUE)
counts <- as.matrix(read.delim(paths[1], row.names = 1))
samples <- read.delim(paths[2])
time <- factor(samples$time)
condition <- factor(samples$condition)
groups <- factor(paste(condition, time))
design <- model.matrix(~ 0 + groups)
means <- rowsum(t(counts), groups) / as.vector(table(groups))
counts <- counts[apply(means, 2, max) >= 10, ]

n_called <- function(simpler) {
  kept <- qr(qr.solve(design, model.matrix(simpler)))
  dropped <- qr.Q(kept, complete = TRUE)[, -seq_len(kept$rank)]
  sum(p.adjust(glmQLFTest(fit, contrast = dropped)$table$PValue, "BH") <= 0.05)
}
seconds <- system.time({
  data <- estimateDisp(calcNormFactors(DGEList(counts), method = "RLE"), design)
  fit <- glmQLFit(data, design, robust = TRUE)
  called <- lapply(c(time = ~condition, condition = ~time, interaction = ~ time + condition), n_called)
})[["elapsed"]]
cat(jsonlite::toJSON(c(seconds = seconds, called), auto_unbox = TRUE))
