# Any data set on the Hugging Face hub: dataset=hub dataset.id=fancyzhx/ag_news
_target_: embedgrid.corpora.hub.HubDataset
id: null
subset: null  # the configuration's name, if it has several
revision: null  # a commit, to pin the data
text: text  # a column's name, or a list of names
label: label
label_names: null  # names for numbered labels, lowest first; null takes the data set's own
multi_label: null  # true or a separator such as "|" reads tags; false keeps a|b as one class; null refuses it
with_columns: null  # categories and numbers to learn from too, as in [Plan, Age]
decimal: null  # their decimal mark, point or comma; null finds it where that is plain
time: null  # a column of dates: test on the latest rows, and validate forwards
dates: null  # day-first, month-first or year-first; null finds it where that is plain
train_split: train
test_split: test  # null holds out a fifth of the training split
path: null  # a local copy of the repository
url: null  # a mirror of the hub
