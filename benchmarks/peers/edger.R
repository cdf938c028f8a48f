# COUNTS SAMPLES: size factors, dispersions and the quasi-likelihood test, on the expressed genes.
suppressMessages(library(edgeR))
paths <- commandArgs(trailingOnly = TRUE)
counts <- as.matrix(read.delim(paths[1], row.names = 1))
samples <- read.delim(paths[2])
cells <- factor(paste(samples$condition, samples$time))
design <- model.matrix(~cells)
means <- rowsum(t(counts), cells) / as.vector(table(cells))
counts <- counts[apply(means, 2, max) >= 10, ]

seconds <- system.time({
  data <- estimateDisp(calcNormFactors(DGEList(counts), method = "RLE"), design)
  test <- glmQLFTest(glmQLFit(data, design), coef = 2:ncol(design))
})[["elapsed"]]
changing <- sum(p.adjust(test$table$PValue, "BH") <= 0.05)
cat(jsonlite::toJSON(list(seconds = seconds, changing = changing), auto_unbox = TRUE))
