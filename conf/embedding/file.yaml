# Your own vectors: word2vec binary or text, GloVe, fastText .vec or .bin.
_target_: embedgrid.vectors.pretrained.Pretrained
path: null  # plain, .gz or .zip
url: null  # or where to download it
checksum: null  # sha256:HEX or md5:HEX of the download
member: null  # the file to read from a zip that holds several
common_words: 50000  # kept beside the training words, for texts yet to come
