# GloVe Twitter: 1.2 million words, 50 dimensions, a 209 MB download.
_target_: embedgrid.vectors.pretrained.Pretrained
published: glove_twitter
path: null  # a local file to read instead
url: null  # a mirror to download from instead
checksum: null  # sha256:HEX or md5:HEX, if the mirror serves another file than the publisher
member: glove.twitter.27B.50d.txt  # the file to read from a zip that holds several
common_words: 50000  # kept beside the training words, for texts yet to come
