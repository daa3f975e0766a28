// A starter Mak Lum bot that searches one choice ahead.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// The estimated value of an extra choice, in seeds.
const extraChoiceBonus = 10

// evaluatePosition returns the heuristic value of position for Me.
func evaluatePosition(position Position) int {
	if position.Player == Me {
		return position.Lead() + extraChoiceBonus
	}
	return position.Lead()
}

// choose returns a legal pit, from 1 to 7. Anything that you print goes to the bot's log.
func choose(rules Rules, position Position, msLeft int) int {
	bestPit, bestValue := 0, math.MinInt
	for _, pit := range position.LegalPits() {
		if value := evaluatePosition(position.Play(rules, pit)); value > bestValue {
			bestPit, bestValue = pit, value
		}
	}
	return bestPit
}

func main() {
	var rules Rules
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		line := input.Text()
		if strings.HasPrefix(line, "maklum ") {
			rules = Rules{
				StoreAgain:       strings.Contains(line, " store_again=1"),
				CaptureAgain:     strings.Contains(line, " capture_again=1"),
				CaptureTakesLast: strings.Contains(line, " capture_takes_last=1"),
				PassWhenEmpty:    strings.Contains(line, " pass_when_empty=1"),
				SweepLeftovers:   strings.Contains(line, " sweep_leftovers=1"),
			}
			fmt.Println("ready")
		} else if strings.HasPrefix(line, "choose ") {
			// choose SEAT C1 ... C16 PHASE HAND AT MS
			tokens := strings.Fields(line)
			position := Position{Player: Me}
			for cup := range position.Cups {
				position.Cups[cup], _ = strconv.Atoi(tokens[2+cup])
			}
			msLeft, _ := strconv.Atoi(tokens[21])
			fmt.Printf("\nsow %d\n", choose(rules, position, msLeft))
		}
	}
}
