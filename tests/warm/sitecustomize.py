from warm_python import hand_over

hand_over()
