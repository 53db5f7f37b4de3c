(define (problem test-4) (:domain allotment)
  (:objects b1 b2 b3 b4 - bed)
  (:init (sandy b2) (shady b3) (shady b4) (fed b2) (fed b3) (= (water) 3))
  (:goal (and (grown b1) (grown b2) (grown b3) (grown b4))))
