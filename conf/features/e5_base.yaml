# A larger English sentence encoder, good at sentiment and tone. A 439 MB download.
_target_: embedgrid.features.encoders.SentenceEncoder
source: intfloat/e5-base-v2  # a hub id or a folder
revision: null  # a branch, tag or commit on the hub
prefix: "query: "  # put before each text
max_tokens: 512  # a longer text is cut, unless whole_texts is true
whole_texts: true
