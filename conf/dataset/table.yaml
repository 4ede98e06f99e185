# Your own data: CSV, TSV, Excel, JSON Lines, JSON, Parquet, or a folder per class.
_target_: embedgrid.corpora.table.Table
path: null
text: null  # column names; null finds the column where that is plain
label: null
group: null  # a column, such as the customer, whose rows must stay together
test: null  # a test file; null holds out a fifth of the rows
encoding: null  # null detects it
header_row: null  # the row of column names, counted from 1; 0 for none; null finds it where that is plain
multi_label: null  # false keeps labels such as a|b as one class; null refuses them
url: null  # download the file instead of reading path
