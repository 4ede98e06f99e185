# 20 Newsgroups as posted, with headers, signatures and quotes.
_target_: embedgrid.corpora.newsgroups.Newsgroups
remove: []
path: null  # a local 20news-bydate.tar.gz, or the folder it was unpacked into
url: null  # a mirror of that archive
checksum: sha256:8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610
