# A model2vec static model. Needs the extra [transformers].
_target_: embedgrid.features.sentences.StaticEncoder
source: minishlab/potion-base-8M  # a hub id or a folder
