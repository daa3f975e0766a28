// The rules of an ordinary turn, under any ruleset.

package main

const (
	Me     = 0
	Other  = 1
	Nobody = 2
)

type Rules struct {
	StoreAgain, CaptureAgain, CaptureTakesLast, PassWhenEmpty, SweepLeftovers bool
}

type Position struct {
	// 0-6 are my pits and 7 my store; 8-14 are the other player's pits and 15 their store.
	Cups [16]int
	// The player to choose: Me, Other, or Nobody once the game is over.
	Player int
}

func getStoreIndex(player int) int {
	return player*8 + 7
}

// LegalPits returns pit numbers, from 1 to 7.
func (position Position) LegalPits() []int {
	pits := make([]int, 0, 7)
	for pit := 1; pit <= 7 && position.Player != Nobody; pit++ {
		if position.Cups[position.Player*8+pit-1] > 0 {
			pits = append(pits, pit)
		}
	}
	return pits
}

// Lead returns the store of Me minus the store of Other.
func (position Position) Lead() int {
	return position.Cups[getStoreIndex(Me)] - position.Cups[getStoreIndex(Other)]
}

// Play returns the position after a legal pit is sown through every relay.
func (position Position) Play(rules Rules, pit int) Position {
	cups, player := position.Cups, position.Player
	store := getStoreIndex(player)
	cup := player*8 + pit - 1
	for {
		for hand := liftSeeds(&cups, cup); hand > 0; {
			cup = (cup + 1) % 16
			if cup != getStoreIndex(1-player) {
				cups[cup]++
				hand--
			}
		}
		if cup == store || cups[cup] == 1 {
			break
		}
	}

	choosesAgain := cup == store && rules.StoreAgain
	if cup != store && cup/8 == player && cups[14-cup] > 0 {
		cups[store] += liftSeeds(&cups, 14-cup)
		if rules.CaptureTakesLast {
			cups[store] += liftSeeds(&cups, cup)
		}
		choosesAgain = rules.CaptureAgain
	}

	next := 1 - player
	if choosesAgain {
		next = player
	}
	other := 1 - next
	if hasSeeds(&cups, next) {
		return Position{cups, next}
	}
	if rules.PassWhenEmpty && hasSeeds(&cups, other) {
		return Position{cups, other}
	}
	if rules.SweepLeftovers {
		for cup := other * 8; cup < getStoreIndex(other); cup++ {
			cups[getStoreIndex(other)] += liftSeeds(&cups, cup)
		}
	}
	return Position{cups, Nobody}
}

func hasSeeds(cups *[16]int, player int) bool {
	for _, seeds := range cups[player*8 : getStoreIndex(player)] {
		if seeds > 0 {
			return true
		}
	}
	return false
}

func liftSeeds(cups *[16]int, cup int) int {
	seeds := cups[cup]
	cups[cup] = 0
	return seeds
}
