# Kinect skeletons, in 5 folds by subject. MSR's file names give the action and the subject.
version: 1

datasets:
  msr-daily-skeletons:
    path: data/msr_daily_skeletons
    features: [skeleton]
