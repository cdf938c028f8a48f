"""The works that a methods paragraph may cite, by the way it cites them."""

REFERENCES = {
    "Anders and Huber 2010": "Anders S, Huber W (2010). Differential expression analysis for "
    "sequence count data. Genome Biology 11:R106.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B 57:289–300.",
    "Chu 2014": "Chu MKM (2014). Statistical methods for the analysis of RNA sequencing data. "
    "PhD thesis, The University of Western Ontario.",
    "Hennig 2007": "Hennig C (2007). Cluster-wise assessment of cluster stability. Computational "
    "Statistics & Data Analysis 52:258–271.",
    "Lund et al. 2012": "Lund SP, Nettleton D, McCarthy DJ, Smyth GK (2012). Detecting "
    "differential expression in RNA-sequence data using quasi-likelihood with shrunken dispersion "
    "estimates. Statistical Applications in Genetics and Molecular Biology 11(5):8.",
    "Schwarz 1978": "Schwarz G (1978). Estimating the dimension of a model. Annals of Statistics "
    "6:461–464.",
    "Si et al. 2014": "Si Y, Liu P, Li P, Brutnell TP (2014). Model-based clustering for RNA-seq "
    "data. Bioinformatics 30:197–205.",
    "Smyth 2004": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Statistical Applications in Genetics and "
    "Molecular Biology 3:3.",
    "Soneson et al. 2015": "Soneson C, Love MI, Robinson MD (2015). Differential analyses for "
    "RNA-seq: transcript-level estimates improve gene-level inferences. F1000Research 4:1521.",
    "Storey 2002": "Storey JD (2002). A direct approach to false discovery rates. Journal of the "
    "Royal Statistical Society B 64:479–498.",
    "Varadhan and Roland 2008": "Varadhan R, Roland C (2008). Simple and globally convergent "
    "methods for accelerating the convergence of any EM algorithm. Scandinavian Journal of "
    "Statistics 35:335–353.",
    "Yeung et al. 2001": "Yeung KY, Fraley C, Murua A, Raftery AE, Ruzzo WL (2001). Model-based "
    "clustering and data transformations for gene expression data. Bioinformatics 17:977–987.",
}
