# From counts to effects.

contrast <- function(counts, samples = NULL, ..., threads = NULL) {
  options <- settings(..., samples = sheet_path(samples), threads = threads)
  as_result(.Call(C_contrast, as_counts(counts), sheet_table(samples), options), "contrast")
}

sheet_path <- function(samples) if (is.character(samples) && is.null(dim(samples))) as_path(samples)
sheet_table <- function(samples) if (!is.null(samples) && is.null(sheet_path(samples))) as_table(samples, "samples")

# A path, or the compressed columns of a matrix of genes by cells. A dgCMatrix is not copied.
as_counts <- function(counts) {
  if (is.character(counts) && is.null(dim(counts))) return(list(path = as_path(counts)))
  if (length(dim(counts)) != 2) refuse("counts must be a path, or a matrix of genes by cells")
  if (is.data.frame(counts)) counts <- as_matrix(tidy(counts, "counts", "profiles", list()))
  if (is.null(rownames(counts)) || is.null(colnames(counts))) refuse("counts need the names of their genes and cells")
  if (inherits(counts, "Matrix")) {
    sparse <- Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), counts)
    parts <- list(starts = sparse@p, rows = sparse@i, values = sparse@x)
  } else {
    is_entry <- counts != 0 | is.na(counts)
    starts <- as.integer(c(0, cumsum(colSums(is_entry))))
    parts <- list(starts = starts, rows = row(counts)[is_entry] - 1L, values = as.double(counts[is_entry]))
  }
  c(parts, list(genes = rownames(counts), cells = colnames(counts)))
}
