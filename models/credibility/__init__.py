"""How credibly a post presents itself: Ito et al.'s features and forest (2015), beside a linear model of wording."""
