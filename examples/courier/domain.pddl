; A van carries parcels between places. Driving on ice may leave it where it was.
(define (domain courier)
  (:requirements :typing :numeric-fluents :conditional-effects :probabilistic-effects
                 :negative-preconditions)
  (:types parcel place)
  (:predicates
    (van-at ?here - place)
    (road ?from ?to - place)
    (icy ?here - place)
    (at ?item - parcel ?here - place)
    (loaded ?item - parcel))
  (:functions (fuel))

  (:action drive
    :parameters (?from ?to - place)
    :precondition (and (van-at ?from) (road ?from ?to) (>= (fuel) 1))
    :effect (and
      (decrease (fuel) 1)
      (when (not (icy ?to)) (and (not (van-at ?from)) (van-at ?to)))
      (when (icy ?to) (probabilistic 0.7 (and (not (van-at ?from)) (van-at ?to))))))

  (:action load
    :parameters (?item - parcel ?here - place)
    :precondition (and (van-at ?here) (at ?item ?here))
    :effect (and (not (at ?item ?here)) (loaded ?item)))

  (:action unload
    :parameters (?item - parcel ?here - place)
    :precondition (and (van-at ?here) (loaded ?item))
    :effect (and (not (loaded ?item)) (at ?item ?here))))
