(define (problem winter)
  (:domain courier)
  (:objects book cake - parcel depot shop farm - place)
  (:init
    (van-at depot) (at book depot) (at cake shop) (icy farm) (= (fuel) 8)
    (road depot shop) (road shop depot) (road shop farm) (road farm shop))
  (:goal (and (at book shop) (at cake farm))))
