# multilingual, reading long texts whole.
_target_: embedgrid.features.encoders.SentenceEncoder
source: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2  # a hub id or a folder
revision: null  # a branch, tag or commit on the hub
prefix: ""  # put before each text
max_tokens: 128  # a longer text is cut, unless whole_texts is true
whole_texts: true
