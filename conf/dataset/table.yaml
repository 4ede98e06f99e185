# Your own data: CSV, TSV, Excel, JSON Lines, JSON, Parquet, or a folder per class.
_target_: embedgrid.corpora.table.Table
path: null
text: null  # a column's name, or a list of names; null finds the column where that is plain
label: null
group: null  # a column, such as the customer, whose rows must stay together
test: null  # a test file; null holds out a fifth of the rows
encoding: null  # null detects it
header_row: null  # the row of column names, counted from 1; 0 for none; null finds it where that is plain
multi_label: null  # true or a separator such as "|" reads tags; false keeps a|b as one class; null refuses it
with_columns: null  # categories and numbers to learn from too, as in [Plan, Age]
decimal: null  # their decimal mark, point or comma; null finds it where that is plain
time: null  # a column of dates: test on the latest rows, and validate forwards
dates: null  # day-first, month-first or year-first; null finds it where that is plain
url: null  # download the file instead of reading path
