// A starter Mak Lum bot that searches one choice ahead.

#include <iostream>
#include <limits>
#include <sstream>
#include <string>

#include "rules.hpp"

constexpr int EXTRA_CHOICE_BONUS = 10; // The estimated value of an extra choice, in seeds.

// Return the heuristic value of `position` for ME.
int evaluate_position(const Position &position) {
    return position.lead() + (position.player == ME ? EXTRA_CHOICE_BONUS : 0);
}

// Return a legal pit, from 1 to 7. Anything that you print goes to the bot's log.
int choose(const Rules &rules, const Position &position, [[maybe_unused]] int ms_left) {
    int best_pit = 0, best_value = std::numeric_limits<int>::min();
    for (int pit = 1; pit <= 7; pit++) {
        if (!position.is_legal(pit)) continue;
        if (int value = evaluate_position(position.play(rules, pit)); value > best_value) {
            best_pit = pit;
            best_value = value;
        }
    }
    return best_pit;
}

int main() {
    Rules rules{};
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream tokens(line);
        std::string command;
        tokens >> command;
        if (command == "maklum") {
            auto is_enabled = [&](const std::string &key) { return line.find(" " + key + "=1") != line.npos; };
            rules = {is_enabled("store_again"), is_enabled("capture_again"), is_enabled("capture_takes_last"),
                     is_enabled("pass_when_empty"), is_enabled("sweep_leftovers")};
            std::cout << "ready" << std::endl;
        } else if (command == "choose") {
            Position position;
            std::string seat, phase;
            int hand, hand_at, ms_left;
            tokens >> seat;
            for (int &seeds : position.cups) tokens >> seeds;
            tokens >> phase >> hand >> hand_at >> ms_left;
            int pit = choose(rules, position, ms_left);
            std::cout << "\nsow " << pit << std::endl;
        }
    }
}
