"""See why Sparse Subspace Clustering graphs are connected, or are not."""
