"""Many rules under one name: split a policy or the rows of a data set into rules, and write each as usual."""
