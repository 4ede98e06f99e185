# A larger English sentence encoder, good at topics and intents. A 438 MB download.
_target_: embedgrid.features.encoders.SentenceEncoder
source: sentence-transformers/all-mpnet-base-v2  # a hub id or a folder
revision: null  # a branch, tag or commit on the hub
prefix: ""  # put before each text
max_tokens: 384  # a longer text is cut, unless whole_texts is true
whole_texts: true
