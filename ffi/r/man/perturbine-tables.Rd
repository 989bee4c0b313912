\name{perturbine-tables}
\alias{perturbine-tables}
\title{How Columns Get Their Roles}
\description{
  In a data frame as in a file, a role goes to the column that an option names, or else to the one with a usual name for
  it, or else to the only column that could have it. Otherwise the call stops, and names the option. A result's
  \code{summary$columns} says what was taken and what was left.
}
\section{Options}{
  Every function that takes a table takes these by name. A column is given by its name, or as \code{"none"}.
  \describe{
    \item{\code{gene_column}, \code{label_column}, \code{set_column}}{The genes or effects, their labels and their sets.}
    \item{\code{from_column}, \code{to_column}, \code{weight_column}, \code{prior_column}}{The parts of an edge.}
    \item{\code{perturbation_column}, \code{log_fold_change_column}, \code{fold_change_column}, \code{z_score_column}}{In a long table.}
    \item{\code{standard_error_column}, \code{p_value_column}, \code{adjusted_p_value_column}}{Its tests.}
    \item{\code{transpose}}{A matrix has a column for each gene or effect.}
    \item{\code{replicates}}{\code{"merge"} or \code{"apart"}, for names such as \code{rel} and \code{rel.1}.}
    \item{\code{samples}}{The path of a sheet that gives each experiment's perturbation.}
    \item{\code{separator}, \code{header}, \code{sheet}}{For files: what parts the fields, whether the first row names
      them, and which sheet of a workbook to read.}
  }
}
\examples{
edges <- data.frame(x = c("rel", "key"), y = c("key", "tak"))
hierarchy(edges, from_column = "y", to_column = "x")$summary$columns
}
