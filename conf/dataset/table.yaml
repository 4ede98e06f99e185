# Your own data: CSV, TSV, Excel, JSON Lines, JSON, Parquet, or a folder per class.
_target_: embedgrid.corpora.table.Table
path: null
text: null  # column names; null finds the column where that is plain
label: null
group: null  # a column, such as the customer, whose rows must stay together
test: null  # a test file; null holds out a fifth of the rows
encoding: null  # null tells UTF-8, UTF-16 and Windows-1252 apart
url: null  # download the file instead of reading path
