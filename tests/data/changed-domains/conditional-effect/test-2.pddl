(define (problem test-2) (:domain allotment)
  (:objects b1 b2 b3 b4 - bed)
  (:init (sandy b3) (sandy b4) (shady b2) (fed b4) (= (water) 2))
  (:goal (and (grown b1) (grown b2) (grown b3) (grown b4))))
