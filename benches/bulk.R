# Sets our z-scores beside limma-voom's: Rscript benches/bulk.R COUNTS EFFECTS. Needs limma and edgeR.
# COUNTS names its columns by perturbation, with "control" among them, and EFFECTS is what contrast made of it.

paths <- commandArgs(TRUE)
table <- read.delim(paths[1], check.names = FALSE)
groups <- relevel(factor(names(table)[-1]), "control")
counts <- matrix(unlist(as.list(table)[-1]), nrow(table), dimnames = list(table[[1]], NULL))
design <- model.matrix(~groups)
kept <- edgeR::calcNormFactors(edgeR::DGEList(counts[edgeR::filterByExpr(counts, design), ]))
fit <- limma::eBayes(limma::lmFit(limma::voom(kept, design), design))
theirs <- limma::zscoreT(fit$t, fit$df.total)

ours <- read.delim(paths[2])
print(round(digits = 3, sapply(split(ours, ours$perturbation), function(part) {
  z <- theirs[match(part$gene, rownames(theirs)), paste0("groups", part$perturbation[1])]
  c(correlation = cor(z, part$z_score, use = "complete.obs"), slope = coef(lm(part$z_score ~ z))[[2]])
})))
