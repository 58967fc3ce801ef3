# The image sets of Escalante et al., with the sizes of their Table 4. Delete those that you lack.
# For all nine sets, add config/msrdaily3d.yaml and config/montalbano.yaml after --configfile.
version: 1

datasets:
  caltech-tiny:
    public: caltech101
    # The paper does not name its five classes. These are the first, as in VLFeat's demo.
    classes: [BACKGROUND_Google, Faces, Faces_easy, Leopards, Motorbikes]
    split: {train_per_class: 15, test_per_class: 15}
    search:
      paper: {terms: null}
  caltech-15:
    public: caltech101
    split: {train_per_class: 15, test_per_class: 15}
  caltech-30:
    public: caltech101
    split: {train_per_class: 30, test_per_class: 30}
  birds:
    path: data/birds
    features: [dct]
    split: {train_fraction: 0.9}
  butterflies:
    public: butterflies
    features: [dct]
    split: {train_fraction: 0.9}
  adult:
    path: data/adult
    split: {train_fraction: 0.8}
    search:
      paper: {terms: 2000}
  scenes15:
    public: scenes15
    split: {train_per_class: 100}
    search:
      paper: {terms: 2000}

search:
  presets: [robust, paper]
