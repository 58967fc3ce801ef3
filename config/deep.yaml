# Words from a pretrained network, beside its pooled feature and fused with it. Needs the extra `deep`.
version: 1

datasets:
  scenes15:
    path: data/scenes15.csv
    features: [deep]
    ensembles: [ensemble]

features:
  deep: {network: facebook/dinov2-small}
