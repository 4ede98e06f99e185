# Any data set on the Hugging Face hub: dataset=hub dataset.id=fancyzhx/ag_news
_target_: embedgrid.corpora.hub.HubDataset
id: null
subset: null  # the configuration's name, if it has several
revision: null  # a commit, to pin the data
text: text
label: label
label_names: null  # names for numbered labels, lowest first; null takes the data set's own
multi_label: null  # false keeps labels such as a|b as one class; null refuses them
train_split: train
test_split: test  # null holds out a fifth of the training split
path: null  # a local copy of the repository
url: null  # a mirror of the hub
