# Writes edger.tsv: edgeR's answers for a simulated experiment in which 80% of the genes are flat.
#
#   tempomix simulate --out /tmp/flat --genes 3000 --flat-share 0.8 --seed 11
#   Rscript edger.R /tmp/flat
suppressMessages(library(edgeR))
folder <- commandArgs(trailingOnly = TRUE)[1]
counts <- as.matrix(read.delim(file.path(folder, "counts.tsv"), row.names = 1))
design <- model.matrix(~ factor(read.delim(file.path(folder, "samples.tsv"))$time))

data <- estimateDisp(calcNormFactors(DGEList(counts), method = "RLE"), design)
test <- glmQLFTest(glmQLFit(data, design), coef = 2:ncol(design))
depth <- data$samples$lib.size * data$samples$norm.factors

sink("edger.tsv")
cat("# edgeR", as.character(packageVersion("edgeR")), "\n")
cat("# size factors:", signif(depth / exp(mean(log(depth))), 6), "\n")
write.table(
  data.frame(
    total = rowSums(counts),
    dispersion = signif(data$tagwise.dispersion, 4),
    p_value = signif(test$table$PValue, 3)
  ),
  sep = "\t", quote = FALSE, row.names = FALSE
)
sink()
