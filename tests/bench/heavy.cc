// Slow to compile, for profiles of a compiler.
#include <iostream>
#include <map>
#include <regex>

int main(int argc, char **argv)
{
	std::regex pattern(argc > 1 ? argv[1] : ".");
	std::map<std::string, int> counts;
	for (std::string word; std::cin >> word;)
		counts[word] += std::regex_search(word, pattern);
	for (const auto &count : counts)
		std::cout << count.first << ' ' << count.second << '\n';
}
