(define (problem test-1) (:domain allotment)
  (:objects b1 b2 b3 b4 - bed)
  (:init (sandy b1) (sandy b2) (sandy b4) (shady b3) (fed b2) (fed b3) (fed b4) (= (water) 2))
  (:goal (and (grown b1) (grown b2) (grown b3) (grown b4))))
