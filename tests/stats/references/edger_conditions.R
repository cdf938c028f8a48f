# Writes edger_conditions.tsv: edgeR's robust tests for three simulated conditions, donor adjusted.
#
#   python -m tests.support.conditions FOLDER
#   Rscript edger_conditions.R FOLDER
suppressMessages(library(edgeR))
folder <- commandArgs(trailingOnly = TRUE)[1]
counts <- as.matrix(read.delim(file.path(folder, "counts.tsv"), row.names = 1))
samples <- read.delim(file.path(folder, "samples.tsv"))
samples$time <- factor(samples$time)
samples$condition <- relevel(factor(samples$condition), "wt")

p_values <- function(formula, dropped) {
  design <- model.matrix(formula, samples)
  data <- estimateDisp(calcNormFactors(DGEList(counts), method = "RLE"), design, robust = TRUE)
  fit <- glmQLFit(data, design, robust = TRUE)
  signif(glmQLFTest(fit, coef = grep(dropped, colnames(design)))$table$PValue, 3)
}
full <- ~ batch + condition * time
sink("edger_conditions.tsv")
cat("# edgeR", as.character(packageVersion("edgeR")), "\n")
write.table(
  data.frame(
    total = rowSums(counts),
    time = p_values(full, "time"),
    condition = p_values(full, "condition"),
    interaction = p_values(full, ":"),
    a = p_values(full, "conditiona"),
    b = p_values(full, "conditionb")
  ),
  sep = "\t", quote = FALSE, row.names = FALSE
)
sink()
