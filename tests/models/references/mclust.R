# Writes mclust.json: simulated genes, a start, and what mclust reaches from that start.
# Run it in this folder with `Rscript mclust.R`.
suppressPackageStartupMessages(library(mclust))
set.seed(1)
n_cells <- 4
cluster <- function(n) {
  mixing <- diag(n_cells) + matrix(rnorm(n_cells^2, sd = 0.4), n_cells)
  matrix(rnorm(n * n_cells), n) %*% mixing + rep(rnorm(n_cells, sd = 2.5), each = n)
}
sizes <- c(60, 90, 70)
outliers <- matrix(runif(20 * n_cells, -10, 10), 20)
values <- round(rbind(do.call(rbind, lapply(sizes, cluster)), outliers), 3)
# A fifth of the start is wrong. Label 4 is the noise component.
noisy <- rep(1:4, c(sizes, 20))
wrong <- sample(length(noisy), 48)
noisy[wrong] <- sample(4, 48, replace = TRUE)
plain <- ifelse(noisy == 4, sample(3, length(noisy), replace = TRUE), noisy)

fit <- function(structure, noise) {
  reached <- me(
    values, structure, unmap(if (noise) noisy else plain),
    Vinv = if (noise) hypvol(values, reciprocal = TRUE),
    control = emControl(tol = 1e-13)
  )
  list(
    structure = structure, noise = noise, log_likelihood = reached$loglik,
    n_parameters = nMclustParams(structure, n_cells, 3, noise = noise),
    proportions = reached$parameters$pro
  )
}
structures <- c("EII", "VII", "VVI", "EEE", "VVV")
fits <- c(lapply(structures, fit, FALSE), lapply(structures, fit, TRUE))
jsonlite::write_json(
  list(
    mclust = as.character(packageVersion("mclust")), fits = fits,
    plain_start = plain, noisy_start = noisy, values = values
  ),
  "mclust.json", auto_unbox = TRUE, digits = 12
)
