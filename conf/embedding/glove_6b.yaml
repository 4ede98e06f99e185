# GloVe 6B: 400,000 words, 100 dimensions, a 134 MB download.
_target_: embedgrid.vectors.pretrained.Pretrained
published: glove_6b
path: null  # a local file to read instead
url: null  # a mirror to download from instead
checksum: null  # sha256:HEX or md5:HEX, if the mirror serves another file than the publisher
member: glove.6B.100d.txt  # the file to read from a zip that holds several
common_words: 50000  # kept beside the training words, for texts yet to come
