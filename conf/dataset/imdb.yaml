# The Large Movie Review Dataset (Maas et al. 2011): 25,000 + 25,000 reviews, an 83 MB download.
_target_: embedgrid.corpora.hub.HubDataset
id: stanfordnlp/imdb
revision: e6281661ce1c48d982bc483cf8a173c1bbeb5d31
label_names: [neg, pos]
path: null  # a local copy: a folder with train and test Parquet files
url: null  # a mirror of the hub
