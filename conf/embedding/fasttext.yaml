# fastText cc.en.300: 2 million words, 300 dimensions, a 1.3 GB download.
_target_: embedgrid.vectors.pretrained.Pretrained
published: fasttext
path: null  # a local file to read instead
url: null  # a mirror to download from instead
checksum: null  # sha256:HEX or md5:HEX, if the mirror serves another file than the publisher
member: null  # the file to read from a zip that holds several
common_words: 50000  # kept beside the training words, for texts yet to come
