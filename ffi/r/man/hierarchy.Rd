\name{hierarchy}
\alias{hierarchy}
\title{Closure, Groups, Reduction and Levels of a Graph}
\description{Runs the graph algorithms on any directed graph, cycles included.}
\usage{hierarchy(graph, ...)}
\arguments{
  \item{graph}{A data frame with columns of upstream and downstream genes; a named matrix whose rows are
    upstream of its columns; a directed \pkg{igraph} graph; or a result of \code{\link{nem}}.}
  \item{...}{Options that say how columns get their roles: see \link{perturbine-tables}.}
}
\value{
  A list of data frames that prints, plots and converts as a result of \code{\link{nem}} does:
  \item{relations}{The transitive closure.}
  \item{reduction}{The transitive reduction, in which each group is a ring.}
  \item{groups}{Each gene's strongly connected component, and its level: 1 plus its shortest distance to a sink.}
  \item{hierarchy}{The transitive reduction between groups.}
}
\examples{
edges <- data.frame(upstream = c("tak", "key", "rel", "tak"), downstream = c("key", "rel", "key", "hep"))
hierarchy(edges)$groups
}
